#!/usr/bin/env node
import(new URL('bin/keywright.js', import.meta.resolve('@keywright/cli/package.json')).href)
