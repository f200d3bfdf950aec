module.exports = require('@keywright/drizzle/sqlite')
