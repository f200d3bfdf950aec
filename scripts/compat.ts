// Runs the tests on other versions: the oldest ones if the first argument is --floors. The rest go to Vitest.
import { compatPass, floorPass, type Pass } from './compat/passes.ts'
import { runOrExit } from './compat/programs.ts'
import { prepareTree } from './compat/tree.ts'

const isFloors: boolean = process.argv[2] === '--floors'
const vitestArguments: string[] = process.argv.slice(isFloors ? 3 : 2)
const pass: Pass = isFloors ? floorPass() : compatPass()
runOrExit(prepareTree(pass), ['node', 'node_modules/vitest/vitest.mjs', 'run', ...vitestArguments], pass.env)
