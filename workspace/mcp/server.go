package mcp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// startTimeout leaves room for npx or uvx to download the server.
	startTimeout = 2 * time.Minute
	// maxStarts is how often a server is started without answering a call in between.
	maxStarts = 4
	maxTools  = 2000
	// handshakeVersion is the last with a handshake, and is tried first: servers
	// of its time may exit or hang on the probe that later versions open with.
	handshakeVersion = "2025-11-25"
)

// server is one configured server, across its restarts.
type server struct {
	hub    *Hub
	config Server

	mu      sync.Mutex
	current *connection
	// offers outlive a connection, so that a crash does not change the prompt.
	offers   []offer
	starts   int
	calls    int
	progress map[string]func(string)
	closed   bool
}

// connection is one run of a server. The server's lock guards it.
type connection struct {
	// settled is closed once there is a session or a problem, and ended once it is over.
	settled, ended chan struct{}
	session        *sdk.ClientSession
	problem        error
}

// link is a transport, and the means to end it.
type link interface {
	transport() sdk.Transport
	// close ends the link, and returns what the other side had to say, if it left first.
	close() error
}

// begin is called with the lock held.
func (s *server) begin() {
	c := &connection{settled: make(chan struct{}), ended: make(chan struct{})}
	s.current = c
	s.starts++
	s.hub.running.Go(func() {
		err := s.serve(c, handshakeVersion)
		if errors.Is(err, errRefused) {
			err = s.serve(c, "")
		}
		if secrets := s.hub.options.Secrets; secrets != nil {
			err = errors.New(secrets.Mask(err.Error()))
		}
		s.mu.Lock()
		if c.problem = err; c.session == nil {
			close(c.settled)
		}
		s.mu.Unlock()
		close(c.ended)
		s.hub.changed()
	})
}

var errRefused = errors.New("could not connect")

// serve holds a connection until it ends, and returns why it did.
func (s *server) serve(c *connection, version string) error {
	link, err := s.dial()
	if err != nil {
		return err
	}
	starting, cancel := context.WithTimeout(s.hub.life, startTimeout)
	defer cancel()
	// The SDK does not give up on every wait when its context ends.
	keepLink := context.AfterFunc(starting, func() { _ = link.close() })
	listChanged := make(chan struct{}, 1)
	session, err := s.newClient(listChanged).Connect(starting, link.transport(), &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err == nil {
		if err = s.listTools(starting, session); err != nil {
			defer session.Close()
		}
	}
	if !keepLink() || err != nil {
		if left := link.close(); starting.Err() != nil {
			return fmt.Errorf("did not answer within %v", startTimeout)
		} else if left != nil {
			return left
		}
		return fmt.Errorf("%w: %w", errRefused, err)
	}
	s.mu.Lock()
	c.session = session
	s.mu.Unlock()
	close(c.settled)
	s.hub.changed()

	over := make(chan error, 1)
	go func() { over <- session.Wait() }()
	for {
		select {
		case <-listChanged:
			listing, cancel := context.WithTimeout(s.hub.life, startTimeout)
			if s.listTools(listing, session) == nil {
				s.hub.changed()
			}
			cancel()
		case err := <-over:
			if left := link.close(); left != nil {
				return left
			}
			return errors.Join(errors.New("the connection was lost"), err)
		case <-s.hub.life.Done():
			impatience := time.AfterFunc(goodbyeTime, func() { _ = link.close() })
			session.Close()
			impatience.Stop()
			_ = link.close()
			_ = session.Wait()
			return errors.New("was shut down")
		}
	}
}

func (s *server) newClient(listChanged chan<- struct{}) *sdk.Client {
	return sdk.NewClient(&sdk.Implementation{Name: "freegent", Version: s.hub.options.Version}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) {
			select {
			case listChanged <- struct{}{}:
			default:
			}
		},
		ProgressNotificationHandler: s.onProgress,
	})
}

func (s *server) listTools(ctx context.Context, session *sdk.ClientSession) error {
	var listed []*sdk.Tool
	if can := session.InitializeResult().Capabilities; can == nil || can.Tools != nil {
		for tool, err := range session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			if listed = append(listed, tool); len(listed) == maxTools {
				break
			}
		}
	}
	offers := s.newOffers(listed)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offers = offers
	return nil
}

// connected returns a live connection, starting the server again if it has stopped.
func (s *server) connected(ctx context.Context) (*connection, error) {
	s.mu.Lock()
	if s.current.problem != nil && s.starts < maxStarts && !s.closed {
		s.begin()
	}
	c := s.current
	s.mu.Unlock()
	select {
	case <-c.settled:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.problem != nil {
		return nil, fmt.Errorf("the MCP server %s is not running (%w). Go on without it, and tell the user", s.config.Name, c.problem)
	}
	return c, nil
}

func (s *server) status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := Status{Name: s.config.Name, State: Starting, Tools: len(s.offers)}
	if c := s.current; c.problem != nil {
		status.State, status.Problem = Failed, c.problem.Error()
	} else if c.session != nil {
		status.State = Ready
	}
	return status
}
