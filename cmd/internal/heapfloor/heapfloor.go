// Package heapfloor keeps the garbage collector from running while the heap is
// small. Go's first collection would come at 4 MB, in the middle of the
// libraries' initialisers, and the next ones every few steps.
//
// It imports nothing, so that it is initialised before them.
package heapfloor

// Ballast counts towards the collector's goal. It is never written, and so
// takes no physical memory.
var Ballast = make([]byte, 6<<20)
