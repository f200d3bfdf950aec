import { afterAll, beforeAll, describe } from 'vitest'
import { databaseKinds, isServer, orms } from '../harness/index.ts'
import { type Blog, startBlog } from './blog.ts'
import { carriedCases } from './carried-cases.ts'
import { filterCases } from './filter-cases.ts'
import { nestedCases } from './nested-cases.ts'
import { raceCases } from './race-cases.ts'
import { spellingCases } from './spelling-cases.ts'

for (const kind of orms.includes('prisma') ? databaseKinds : []) {
  for (const mode of kind === 'pglite' ? (['foreignKeys'] as const) : (['foreignKeys', 'prisma'] as const)) {
    describe(`Prisma's writes on ${kind} with relationMode ${mode}`, () => {
      let blog: Blog
      beforeAll(async () => {
        blog = await startBlog(kind, mode)
      })
      afterAll(() => blog?.stop())

      nestedCases(() => blog, kind, mode)
      filterCases(() => blog)
      carriedCases(() => blog, kind, mode)
      spellingCases(() => blog)
      if (isServer(kind)) raceCases(() => blog, kind, mode)
    })
  }
}
