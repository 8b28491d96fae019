// Package soak puts one session under strain for a long time, and checks the stated limits.
package soak
