// Package live drives freegent against real model servers. Its tests have the
// build tag live; docs/live-tests.md says what they need.
package live
