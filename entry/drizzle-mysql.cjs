module.exports = require('@keywright/drizzle/mysql')
