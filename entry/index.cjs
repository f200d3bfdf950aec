module.exports = require('@keywright/core')
