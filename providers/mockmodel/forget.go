package mockmodel

// Forget drops the requests so far, which a very long test has no room for. They are counted from 1 again.
func (s *Server) Forget() { s.locked(func() { s.requests = nil }) }
