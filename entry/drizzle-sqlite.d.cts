export * from '@keywright/drizzle/sqlite'
