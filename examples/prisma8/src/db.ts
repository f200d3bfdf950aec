import postgres from '@prisma/orm-postgres/runtime'
import { contractFromJson } from '@prisma/orm-postgres/static'
import { keywright, withKeywright } from 'keywright/prisma8'
import type { Contract } from '../generated/contract.js'
import contractJson from '../generated/contract.json' with { type: 'json' }

const contract = contractFromJson<Contract>(contractJson)

export const db = withKeywright(postgres)({ contract, url: process.env.DATABASE_URL ?? '' })
export const kw = keywright(db)
