// Package release has only tests, which hold this version to what earlier ones shipped.
//
// Each folder in testdata is the fixture of one release, made by `make fixture`:
//
//	openapi.json  its API
//	data.zip      the data folder of a small site, with something of every feature
//	memory.json   the logins that its members held, and what the API told them
package release
