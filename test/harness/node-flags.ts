/**
 * For test processes. Prisma and PGlite are WebAssembly, and optimising it costs a short-lived process
 * more CPU than it saves.
 */
export const NODE_FLAGS = ['--no-wasm-tier-up', '--no-wasm-dynamic-tiering']
