package search

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

// batchSize is how many files a worker takes at a time.
const batchSize = 64

// Job is a search through a numbered list of files.
type Job struct {
	Count int
	// Open returns a descriptor, which the search closes. It is called from
	// several goroutines. A file that it fails on is passed over.
	Open func(file int) (int, error)
	// Shown turns a matching line into what may be shown of it. That must
	// match too, so that a search can't spell out what is hidden.
	Shown func(line string) string
	// MaxLines is how many lines are kept of one file.
	MaxLines int
	// Found is called for each file with hits, in the list's order, on the
	// caller's goroutine. It ends the search by returning false.
	Found func(file int, hits Hits) bool
}

type batch struct {
	first int
	hits  [batchSize]Hits
	done  chan struct{}
}

// Files searches in parallel, a bounded distance ahead of Found.
func (p *Pattern) Files(ctx context.Context, job Job) error {
	working, stop := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()

	count := min(runtime.GOMAXPROCS(0), 16, (job.Count+batchSize-1)/batchSize)
	queue := make(chan *batch, 8*count)
	defer close(queue)
	for range count {
		workers.Go(func() {
			s := p.newScanner(&job)
			for b := range queue {
				s.scanBatch(working, b)
			}
		})
	}
	var pending []*batch
	for next := 0; next < job.Count || len(pending) > 0; pending = pending[1:] {
		for ; next < job.Count && len(pending) < cap(queue); next += batchSize {
			pending = append(pending, &batch{first: next, done: make(chan struct{})})
			queue <- pending[len(pending)-1]
		}
		b := pending[0]
		<-b.done
		for i, hits := range b.hits {
			if hits.Count > 0 && !job.Found(b.first+i, hits) {
				return nil
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) scanBatch(ctx context.Context, b *batch) {
	defer close(b.done)
	for i := 0; i < min(batchSize, s.job.Count-b.first) && ctx.Err() == nil; i++ {
		if fd, err := s.job.Open(b.first + i); err == nil {
			b.hits[i] = s.scan(ctx, descriptor(fd))
			unix.Close(fd)
		}
	}
}
