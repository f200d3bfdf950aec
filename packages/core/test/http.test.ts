import { type ErrorCode, etag, httpStatus, ifMatch, KeywrightError } from '@keywright/core'
import { expect, it } from 'vitest'
import { codeOf } from './support.ts'

it('reads back the tag of a version, also when a proxy weakened it', () => {
  expect(etag(7)).toBe('"7"')
  expect(['"7"', ' W/"7" ', '7', ['"7"']].map(ifMatch)).toEqual([7, 7, 7, 7])
  expect(codeOf(() => etag(undefined as any))).toBe('INVALID_OPTION')
})

it('reads a tag to which a proxy has added its coding', () => {
  const tags = ['"3-gzip"', 'W/"3-gzip"', '"3-br"', '"3-zstd"', '"3--gzip"', '"3"-gzip', '"3-gzip-br"']
  expect(tags.map(ifMatch)).toEqual(tags.map(() => 3))
  for (const header of ['"3-4"', '"3-gzipped"', '"-gzip"', '"3-gzip4"'])
    expect(codeOf(() => ifMatch(header))).toBe('STALE_VERSION')
})

it('lets no header switch the check off', () => {
  for (const header of [undefined, null, '', '*', '"1", "2"', ['"1"', '"2"']])
    expect(codeOf(() => ifMatch(header))).toBe('VERSION_REQUIRED')
  for (const header of ['"abc"', '"07"', '"7', '"-1"', '"2147483648"'])
    expect(codeOf(() => ifMatch(header))).toBe('STALE_VERSION')
})

it("gives a status to the client's errors only", () => {
  const codes: ErrorCode[] = [
    'NOT_FOUND',
    'INVALID_KEY',
    'ALREADY_EXISTS',
    'RETRY_TRANSACTION',
    'STALE_VERSION',
    'VERSION_REQUIRED',
    'NOT_SET_UP',
  ]
  expect(codes.map((code) => httpStatus(new KeywrightError(code, '')))).toEqual([
    404,
    404,
    409,
    409,
    412,
    428,
    undefined,
  ])
  expect(httpStatus({ code: 'NOT_FOUND' })).toBeUndefined()
})
