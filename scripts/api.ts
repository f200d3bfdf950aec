// Writes a report of each entry point's signatures to api/. With --check, fails if one is out of date instead.
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { CompilerState, Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor'
import { cacheFolder, root } from '../test/harness/folders.ts'

const SUFFIX: string = '.api.md'
const check: boolean = process.argv.includes('--check')
const folder: string = join(root, 'api')
const manifest: string = join(root, 'package.json')

interface Entry {
  readonly report: string
  readonly types: string
}

type Conditions = { readonly types?: string; readonly default?: { readonly types?: string } }

const paths: Record<string, Conditions> = JSON.parse(readFileSync(manifest, 'utf8')).exports
const entries: Entry[] = Object.entries(paths).flatMap(([path, conditions]) => {
  const types = conditions.types ?? conditions.default?.types
  return types
    ? { report: path.replace('.', 'keywright').replaceAll('/', '-'), types: join(root, types) }
    : []
})

function configOf({ report, types }: Entry): ExtractorConfig {
  const compilerOptions = {
    strict: true,
    target: 'es2023',
    module: 'nodenext',
    types: ['node'],
    skipLibCheck: true,
  }
  return ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: manifest,
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: types,
      bundledPackages: ['@keywright/*'],
      newlineKind: 'lf',
      compiler: { overrideTsconfig: { compilerOptions, files: entries.map((entry) => entry.types) } },
      apiReport: {
        enabled: true,
        reportFileName: report,
        reportFolder: folder,
        reportTempFolder: cacheFolder('api'),
        // A type that a signature mentions is public, whether or not it is exported.
        includeForgottenExports: true,
      },
      messages: { compilerMessageReporting: { default: { logLevel: ExtractorLogLevel.Error } } },
    },
  })
}

mkdirSync(folder, { recursive: true })
const configs: ExtractorConfig[] = entries.map(configOf)
const compilerState: CompilerState = CompilerState.create(configs[0] as ExtractorConfig)
const changed: string[] = []
for (const [at, config] of configs.entries()) {
  const { apiReportChanged, errorCount } = Extractor.invoke(config, {
    compilerState,
    localBuild: !check,
    printApiReportDiff: check,
    messageCallback: (message) => {
      message.handled = !check && message.logLevel !== ExtractorLogLevel.Error
      if (['console-preamble', 'console-compiler-version-notice'].includes(message.messageId))
        message.handled = true
    },
  })
  if (errorCount > 0) process.exitCode = 1
  if (apiReportChanged) changed.push(entries[at]?.report + SUFFIX)
}
for (const file of readdirSync(folder)) {
  if (entries.some(({ report }) => report + SUFFIX === file)) continue
  changed.push(file)
  if (!check) rmSync(join(folder, file))
}

if (changed.length === 0) console.log('The reports in api/ are up to date.')
else if (!check) console.log(`Updated in api/: ${changed.join(', ')}.`)
else {
  console.error(
    `The public API differs from ${changed.join(', ')}. If that is planned, run "npm run api" and commit api/.`,
  )
  process.exitCode = 1
}
