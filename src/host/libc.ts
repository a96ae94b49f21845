import { dlopen, type FFIFunction } from 'bun:ffi'

/** The few system calls that Bun does not offer. musl answers to glibc's name too. */
export const libc = <const Calls extends Record<string, FFIFunction>>(calls: Calls) =>
  dlopen(process.platform === 'darwin' ? 'libSystem.B.dylib' : 'libc.so.6', calls).symbols
