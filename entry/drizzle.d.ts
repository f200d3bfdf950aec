export * from '@keywright/drizzle'
