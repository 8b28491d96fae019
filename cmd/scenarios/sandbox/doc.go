// Package sandbox holds scenarios of what commands may and may not do. Each
// works on dummy files, sockets and servers that it makes itself.
package sandbox
