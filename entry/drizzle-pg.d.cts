export * from '@keywright/drizzle/pg'
