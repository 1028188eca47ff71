import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { expose } from 'comlink';
import { DiskSpaceReservation } from '../../util/disk-reservation.ts';
import { SqliteMetadataStore } from './metadata-store.ts';
import { createThreadEndpoint } from './thread-endpoint.ts';

// Runs the metadata store in a worker thread, so that disk syncs do not block the reconcilers' thread.

const path = workerData as string;
// Users cannot delete files manually on this volume, so the store must open and prune even when the volume is full.
const reservation = new DiskSpaceReservation(`${path}-reserve`, 32 * 2 ** 20);
reservation.release();
const metadataStore = new SqliteMetadataStore(path, reservation);
reservation.allocateAvailableSpace();
expose(metadataStore, createThreadEndpoint(parentPort as MessagePort));
