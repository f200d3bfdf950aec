module.exports = require('@keywright/drizzle/pg')
