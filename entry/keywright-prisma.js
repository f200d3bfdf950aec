#!/usr/bin/env node
import(new URL('bin/keywright-prisma.js', import.meta.resolve('@keywright/prisma/package.json')).href)
