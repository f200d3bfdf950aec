// Removes a package's last build, in which tsc would leave the output of a source file that is gone.
import { rmSync } from 'node:fs'

rmSync('dist', { recursive: true, force: true })
