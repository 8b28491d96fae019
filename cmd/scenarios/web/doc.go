// Package web runs fetch, secrets and the browser through the real program.
package web
