import { describe } from 'vitest'
import { hasPrisma8 } from '../harness/index.ts'
import { keyCases } from './key-cases.ts'
import { emittedProject } from './project.ts'
import { wiringCases } from './wiring-cases.ts'
import { writeCases } from './write-cases.ts'

if (hasPrisma8) {
  describe('a contract that Prisma 8 emitted', () => {
    const project = emittedProject()
    describe('keys', () => keyCases(project))
    describe('writes', () => writeCases(project))
    describe('wiring', () => wiringCases(project))
  })
}
