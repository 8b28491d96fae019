// Package workspace reads a project folder the way its owner sees it: git's
// ignore rules, a parallel walk and listings that stay live. It also has what
// every package that works on files shares, such as replacing one in one step.
//
// A root is an absolute, clean path with its links resolved. Paths inside it
// are relative and slash-separated, and "" or "." is the root itself.
package workspace
