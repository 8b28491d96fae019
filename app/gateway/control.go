package gateway

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Status describes a running gateway.
type Status struct {
	Pid     int       `json:"pid"`
	Release string    `json:"release"`
	Started time.Time `json:"started"`
	Socket  string    `json:"socket"`
	// Clients counts open connections, those that are cut off for now included.
	Clients int `json:"clients"`
	// URL is set for a gateway on the network, and Fingerprint with TLS.
	URL         string `json:"url,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Status returns how the server stands.
func (s *Server) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.status
	for _, d := range s.doors {
		status.Clients += d.clients()
	}
	return status
}

// control answers the plain requests of the Unix socket. They need no version
// check, so that any release can stop any other.
func (s *Server) control(w http.ResponseWriter, r *http.Request) bool {
	stop := r.Method == http.MethodPost && r.URL.Path == "/stop"
	if !stop && r.URL.Path != "/status" {
		return false
	}
	_ = json.MarshalWrite(w, s.Status()) // A client that has gone needs no answer.
	if stop {
		_ = http.NewResponseController(w).Flush()
		s.stop()
	}
	return true
}

// Status asks the running gateway how it stands.
func (h Home) Status(ctx context.Context) (Status, error) {
	return h.control(ctx, http.MethodGet, "/status")
}

// Stop ends the running gateway, and waits until it has released its sessions.
func (h Home) Stop(ctx context.Context) (Status, error) {
	status, err := h.control(ctx, http.MethodPost, "/stop")
	if err != nil {
		return status, err
	}
	for start := time.Now(); time.Since(start) < handover && sleep(ctx, lockPoll); {
		lock, err := h.lock(ctx, "lock")
		if err == nil {
			return status, lock.Close()
		} else if !errors.Is(err, ErrRunning) {
			return status, err
		}
		if next, err := h.Status(ctx); err == nil && !next.Started.Equal(status.Started) {
			return status, nil // Another has been started since.
		}
	}
	return status, errors.Join(errors.New("the gateway has not stopped yet"), context.Cause(ctx))
}

func (h Home) control(ctx context.Context, method, path string) (status Status, _ error) {
	client, err := h.Find(ctx)
	if err != nil {
		return status, err
	}
	request, err := http.NewRequestWithContext(ctx, method, client.url+path, nil)
	if err != nil {
		return status, err
	}
	request.Header.Set("Authorization", client.authorization)
	response, err := client.http.Do(request)
	if err != nil {
		return status, client.explain(nil, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return status, client.explain(response, nil)
	}
	// A gateway that stops may not get to end the body.
	err = json.UnmarshalDecode(jsontext.NewDecoder(response.Body), &status)
	return status, err
}
