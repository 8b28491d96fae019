package gateway

import (
	"errors"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"freegent/app/protocol"
)

func connectLocally(t *testing.T, home Home, options protocol.Options) protocol.Conn {
	t.Helper()
	client, err := home.Find(t.Context())
	must(t, err)
	conn, err := client.Connect(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func TestOnlyTheSocketCarriesTheEnvironment(t *testing.T) {
	long := Home(filepath.Join(t.TempDir(), strings.Repeat("long", 50)))
	f := startAt(t, long, Network{Address: "127.0.0.1:0"})
	options := protocol.Options{Workspace: "/caf\xe9", Config: "/own.toml", Environment: []string{"KEY=\xff"}}
	conn := connectLocally(t, long, options)
	if got := f.lastOptions(); got.Workspace != options.Workspace || got.Config != options.Config || !slices.Equal(got.Environment, options.Environment) {
		t.Errorf("on the socket: %+v", got)
	}
	_, err := try(t, f.remote(), options)
	if got := f.lastOptions(); err != nil || got.Workspace != "" || got.Config != "" || got.Environment != nil {
		t.Errorf("on the network: %+v, %v", got, err)
	}
	_, err = try(t, f.remote(), protocol.Options{APIKey: "mine"})
	wantError(t, err, protocol.ErrorUsage, "--api-key")

	for path, want := range map[string]os.FileMode{string(long): 0o700, long.Socket(): 0o600, long.path("card.json"): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	next(t, conn)
	f.stop()
	_, err = conn.Next(t.Context())
	wantError(t, err, protocol.ErrorFailed, "was stopped")
}

func TestTheSocketNeedsTheKey(t *testing.T) {
	f := start(t)
	_, err := newLocalClient(f.home, card{Key: testToken}).Connect(t.Context(), protocol.Options{Workspace: "/"})
	wantError(t, err, protocol.ErrorUsage, "missing or wrong")
}

func TestOfManyAtOnceOneStartsDespiteAStaleSocket(t *testing.T) {
	home := newHome(t)
	must(t, os.Mkdir(string(home), 0o700))
	dead, err := listenOnSocket(home)
	must(t, err)
	dead.Close()
	if _, err := home.Find(t.Context()); !errors.Is(err, ErrNotRunning) {
		t.Fatalf("a stale socket: %v", err)
	}

	var starts atomic.Int32
	var all sync.WaitGroup
	for range 5 {
		all.Go(func() {
			_, err := home.Ensure(t.Context(), func() error {
				starts.Add(1)
				startAt(t, home, Network{Address: "127.0.0.1:0"})
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if _, err := Listen(t.Context(), home, nil, nil, slog.Default()); starts.Load() != 1 || !errors.Is(err, ErrRunning) {
		t.Errorf("%d were started, and one more gave %v", starts.Load(), err)
	}
}

// otherUsersSocket is where this test binary, run as another user, is to listen.
const otherUsersSocket = "FREEGENT_TEST_OTHER_SOCKET"

func TestAnotherUsersSocketIsSentNothing(t *testing.T) {
	if path := os.Getenv(otherUsersSocket); path != "" {
		listener, err := net.Listen("unix", path)
		must(t, err)
		conn, err := listener.Accept()
		must(t, err)
		if count, _ := conn.Read(make([]byte, 1)); count > 0 {
			t.Error("it was sent something")
		}
		return
	}
	if os.Geteuid() != 0 {
		t.Skip("only root can start a process as another user")
	}
	home := Home(filepath.Dir(string(newHome(t))))
	must(t, os.Chmod(string(home), 0o777))
	must(t, home.writeCard(card{Key: "key"}))
	self, err := os.ReadFile(os.Args[0])
	must(t, err)
	must(t, os.WriteFile(home.path("test"), self, 0o755))
	other := exec.CommandContext(t.Context(), home.path("test"), "-test.run="+t.Name())
	other.Dir, other.Env = "/", []string{otherUsersSocket + "=" + home.Socket()}
	other.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if err := other.Start(); err != nil {
		t.Skipf("cannot become another user: %v", err)
	}
	eventually(t, "the refusal", func() bool {
		_, err := home.Find(t.Context())
		if !errors.Is(err, ErrNotRunning) {
			t.Fatalf("Find gave %v", err)
		}
		return strings.Contains(err.Error(), "another user's")
	})
	must(t, other.Wait())
}

func TestAStoredCardOpens(t *testing.T) {
	if c, err := Home("testdata").readCard(); err != nil || c.Key != "SAMPLE" || c.Traits["umask"] != "022" {
		t.Errorf("got %+v, %v", c, err)
	}
}

func BenchmarkFindWithoutAGateway(b *testing.B) {
	home := Home(b.TempDir())
	for b.Loop() {
		if _, err := home.Find(b.Context()); err == nil {
			b.Fatal("found one")
		}
	}
}
