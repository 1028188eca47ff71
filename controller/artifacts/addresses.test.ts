// These tests only classify addresses, and open no socket.

import { expect, it } from 'vitest';
import { createPublicAddressPolicy } from './addresses.ts';

const isAllowed = (address: string, allowed: string[] = [], host = 'mods.example') =>
  createPublicAddressPolicy(allowed)(host, address);

it.each([
  ['loopback', '127.0.0.1', '127.255.255.254', '::1'],
  ['unspecified', '0.0.0.0', '0.1.2.3', '::'],
  ['link-local', '169.254.0.1', '169.254.255.254', 'fe80::1', 'fe80::1%eth0'],
  ['private', '10.0.0.1', '172.16.0.1', '172.31.255.255', '192.168.1.1'],
  ['carrier-grade NAT', '100.64.0.1', '100.127.255.255'],
  ['unique local and site-local', 'fc00::1', 'fd12:3456::1', 'fec0::1'],
  ['multicast and reserved', '224.0.0.1', '255.255.255.255', '198.18.0.1', '240.0.0.1', 'ff02::1', '4000::1'],
  ['IPv4-mapped and -compatible', '::ffff:127.0.0.1', '::ffff:a00:1', '::ffff:0:a00:1', '::7f00:1'],
  ['NAT64', '64:ff9b::7f00:1', '64:ff9b::10.0.0.1', '64:ff9b:1::a00:1'],
  ['6to4 and Teredo', '2002:7f00:1::', '2002:a00:1::', '2001::1'],
])('rejects %s addresses', (_, ...addresses) => {
  expect(addresses.filter((address) => isAllowed(address))).toEqual([]);
});

it('allows public addresses, also through NAT64', () => {
  const addresses = ['11.0.0.1', '172.32.0.1', '100.128.0.1', '2a00::1', '::ffff:11.0.0.1', '64:ff9b::b00:1'];
  expect(addresses.filter((address) => !isAllowed(address))).toEqual([]);
});

it.each([
  ['10.1.0.0/16', '10.1.2.3', '10.2.0.1'],
  ['10.1.0.0/16', '::ffff:10.1.2.3', 'fd00::1'],
  ['10.0.0.1', '10.0.0.1', '10.0.0.10'],
  ['FD00:0:0::1', 'fd00::1', 'fd00::2'],
  ['fd00::/64', 'fd00::2', '10.0.0.1'],
])('with %s listed, allows %s and not %s', (entry, allowedAddress, rejectedAddress) => {
  expect([isAllowed(allowedAddress, [entry]), isAllowed(rejectedAddress, [entry])]).toEqual([true, false]);
});

it('allows a listed host case-insensitively, but not its subdomains or names with it as a prefix', () => {
  const hosts = ['nexus.corp', 'a.nexus.corp', 'nexus.corp.example'];
  expect(hosts.filter((host) => isAllowed('10.0.0.1', ['Nexus.corp'], host))).toEqual(['nexus.corp']);
});
