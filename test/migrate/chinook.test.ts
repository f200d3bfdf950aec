import { tsid, uuidv7 } from 'keywright'
import { describe, expect, it } from 'vitest'
import { databaseKinds } from '../harness/index.ts'
import { needs } from '../harness/needs.ts'
import { contents, type KeyColumns, schemaOf } from './support/oracle.ts'
import { open } from './support/session.ts'

const CHINOOK: KeyColumns = {
  Artist: { ArtistId: 'Artist' },
  Album: { AlbumId: 'Album', ArtistId: 'Artist' },
  Employee: { EmployeeId: 'Employee', ReportsTo: 'Employee' },
  Customer: { CustomerId: 'Customer', SupportRepId: 'Employee' },
  Genre: { GenreId: 'Genre' },
  MediaType: { MediaTypeId: 'MediaType' },
  Invoice: { InvoiceId: 'Invoice', CustomerId: 'Customer' },
  InvoiceLine: { InvoiceLineId: 'InvoiceLine', InvoiceId: 'Invoice', TrackId: 'Track' },
  Playlist: { PlaylistId: 'Playlist' },
  PlaylistTrack: { PlaylistId: 'Playlist', TrackId: 'Track' },
  Track: { TrackId: 'Track', AlbumId: 'Album', MediaTypeId: 'MediaType', GenreId: 'Genre' },
}

describe.each(databaseKinds)('Chinook on %s', needs('shared'), (kind) => {
  const spell = (text: string) =>
    kind === 'postgres' || kind === 'pglite' ? text.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase() : text
  const keys: KeyColumns = JSON.parse(spell(JSON.stringify(CHINOOK)))

  it.each([tsid(), uuidv7()])('rekey --all to $name keeps every row, link and order', async (to) => {
    const session = await open(kind)
    await session.database.loadChinook()
    const [before, schema] = [await contents(session, keys), await schemaOf(session)]
    expect(Object.values(before).flat()).toHaveLength(15_607)

    const { outcome, verification, plan } = await session.apply({ kind: 'rekey', tables: 'all', to })

    expect({ outcome, ok: verification?.ok, warnings: plan?.warnings }).toEqual({
      outcome: 'applied',
      ok: true,
      warnings: [],
    })
    expect(plan?.steps.reduce((sum, step) => sum + (step.rows ?? 0), 0)).toBe(15_607)
    expect(await contents(session, keys)).toEqual(before)
    const key = (await session.oldKey(spell('Artist'), '1'))!
    const made = (to as any).inspect(to.name === 'tsid' ? BigInt(key) : key).time.getTime()
    expect(Math.abs(made - Date.now())).toBeLessThan(3_600_000)
    expect(await session.rows(`${spell('select Name from Artist where ArtistId')} = '${key}'`)).toEqual([
      ['AC/DC'],
    ])
    if (to.name !== 'tsid') return

    await session.migrate(plan!, 'down')
    expect(await contents(session, keys)).toEqual(before)
    expect(await schemaOf(session)).toEqual(schema)
  })
})
