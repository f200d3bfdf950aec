export * from '@keywright/drizzle/mysql'
