// Package workspace reads a project folder the way its owner sees it: git's
// ignore rules, a parallel walk, listings that stay live, and replacing a file
// in one step.
//
// A root is an absolute, clean path with its links resolved. Paths inside it
// are relative and slash-separated, and "" or "." is the root itself.
package workspace
