export type { Host } from '../hosts/host.ts';
