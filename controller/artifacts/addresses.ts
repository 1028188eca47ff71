import ipaddr from 'ipaddr.js';

/** Returns whether a download may connect to `host` when it resolves to `address`. */
export type AddressPolicy = (host: string, address: string) => boolean;

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** The allocated global unicast range. ipaddr.js also reports unallocated and IPv4-compatible addresses as unicast. */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** The policy for local use, where a manifest has no more network access than the user. */
export const allowAnyAddress: AddressPolicy = () => true;

/** Allows public addresses, and the hosts, addresses and CIDR ranges in `allowlist`. */
export function createPublicAddressPolicy(allowlist: readonly string[]): AddressPolicy {
  const ranges = allowlist.filter((entry) => ipaddr.isValidCIDR(entry)).map((entry) => ipaddr.parseCIDR(entry));
  const allowedHosts = new Set(
    allowlist.map((entry) => String(ipaddr.isValid(entry) ? parseEffectiveAddress(entry) : entry).toLowerCase()),
  );
  return (host, address) => {
    const ip = parseEffectiveAddress(address);
    if (isPublic(ip) || allowedHosts.has(host) || allowedHosts.has(ip.toString())) return true;
    return ranges.some((range) => range[0].kind() === ip.kind() && ip.match(range));
  };
}

/** Parses `address`. For an IPv4-mapped or NAT64 address (IPv6-only clusters), returns the embedded IPv4 address. */
function parseEffectiveAddress(address: string): Address {
  const ip = ipaddr.process(address);
  const isNat64 = ip.kind() === 'ipv6' && ip.match(ipaddr.parseCIDR('64:ff9b::/96'));
  return isNat64 ? ipaddr.fromByteArray(ip.toByteArray().slice(-4)) : ip;
}

const isPublic = (ip: Address): boolean => ip.range() === 'unicast' && (ip.kind() === 'ipv4' || ip.match(GLOBAL_IPV6));
