//go:build linux

package sandbox

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
	"freegent/workspace/sandbox/helper"
)

func TestHostsGoThroughTheProxy(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.need("curl")
		internet := m.internet(greet)
		for _, mode := range confinedModes {
			m.play(mode,
				fails("curl -fsS http://packages.test/").saying("reach packages.test was refused"),
				fails("curl -fsS https://packages.test/").saying("403"),
			).WantStderr("Denied: reach packages.test")
		}
		internet.wantRequests(m.t, 0)
		m.play("--yes", works("curl -fsS http://packages.test/").saying("greetings from packages.test"))
		m.Write(harness.ConfigFile, "[sandbox]\nhosts = ['*.packages.test']\n")
		for _, mode := range confinedModes {
			m.play(mode, works("curl -fsS http://files.packages.test/"), fails("curl -fsS http://otherpackages.test/"))
		}
		internet.wantRequests(m.t, 3)
		m.play("", works("tail -n +2 /proc/net/route | wc -l; grep -c : /proc/net/dev").saying("0\n"))
	})
}

func TestLocalServicesAreAskedFor(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.need("curl")
		service := m.service()
		// Not named in the command, as when a settings file holds the address.
		m.Write("url", service.URL)
		const unnamed = "curl -fsS $(cat url)"
		for _, mode := range confinedModes {
			if mode == "--sandbox partial" && helper.LandlockVersion() < helper.LandlockTCP {
				continue
			}
			service.requests.Store(0)
			m.play(mode,
				fails(unnamed).saying("needs"),
				fails("curl -fsS "+service.URL),
				fails("curl -fsS --noproxy '' $(cat url)").saying("local port "+service.port),
				fails(unnamed).with("needs", []string{service.port}).saying("refused"),
			).WantStderr("Denied: reach local port " + service.port)
			service.wantRequests(m.t, 0)
			m.play(mode+" --yes", works(unnamed).with("needs", []int{atoi(service.port)}).saying("greetings"))
		}
		m.play("--yes", works("curl -fsS "+service.URL).saying("greetings"))
		m.Write(harness.ConfigFile, "[sandbox]\nports = ["+service.port+"]\n")
		m.play("", works(unnamed).saying("greetings"))
	})
}

func atoi(text string) (number int) {
	_, _ = fmt.Sscan(text, &number)
	return number
}

func TestTheUsersSocketsAreClosed(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.need("curl")
		abstract := fmt.Sprintf("dummy-%d-%d", os.Getpid(), m.uid)
		agent := m.serve(m.listen("unix", m.Path("~/agent.sock")), greet)
		other := m.serve(m.listen("unix", m.Path("other.sock")), greet)
		unnamed := m.serve(m.listen("unix", "@"+abstract), greet)
		m.Setenv("SSH_AUTH_SOCK", m.Path("~/agent.sock"))
		const get = "curl -fsS --noproxy '*' http://localhost/ "
		for _, mode := range confinedModes {
			m.play(mode, fails(get+"--unix-socket ~/agent.sock"), fails(get+"--unix-socket other.sock"), fails(get+"--abstract-unix-socket "+abstract))
		}
		for _, socket := range []*service{agent, other, unnamed} {
			socket.wantRequests(m.t, 0)
		}
		m.play("--yes",
			works(get+"--unix-socket $SSH_AUTH_SOCK").with("escalate", "to sign").saying("greetings"),
			works(get+"--unix-socket other.sock").with("needs", []string{"other.sock"}).saying("greetings"),
		)
	})
}

func TestADevServerIsReachedFromInsideAndOutside(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.need("python3", "curl")
		m.Write("index.html", "the page")
		m.Write("serve.py", `import http.server, os
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
open("port.new", "w").write(str(server.server_port))
os.rename("port.new", "port")
server.serve_forever()
`)
		for _, mode := range confinedModes {
			_ = os.Remove(m.Path("port"))
			var url string
			m.play(mode,
				works("python3 serve.py").with("background", true).saying("job 1 is running"),
				works("until [ -e port ]; do sleep 0.02; done; curl -fsS localhost:$(cat port)").saying("the page").andThen(func() {
					url = "http://127.0.0.1:" + m.Read("port")
					if got := fetch(url); got != "the page" {
						m.t.Errorf("from outside: %s", got)
					}
				}),
				call("job", mockmodel.Args{"id": 1, "stop": true}).saying("GET /", "was stopped").andThen(func() {
					if fetch(url) == "the page" {
						m.t.Error("the server outlived its job")
					}
				}),
			)
		}
	})
}

func registry(w http.ResponseWriter, r *http.Request) {
	if !strings.HasSuffix(r.URL.Path, ".tgz") {
		fmt.Fprintf(w, `{"name":"dummy","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"dummy","version":"1.0.0","dist":{"tarball":"http://%s/dummy.tgz"}}}}`, r.Host)
		return
	}
	const manifest = `{"name":"dummy","version":"1.0.0"}`
	zipped := gzip.NewWriter(w)
	defer zipped.Close()
	archive := tar.NewWriter(zipped)
	defer archive.Close()
	_ = archive.WriteHeader(&tar.Header{Name: "package/package.json", Mode: 0o644, Size: int64(len(manifest))})
	_, _ = archive.Write([]byte(manifest))
}

func TestNpmInstallsAfterOneYes(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"Local service", "Network"} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.need("npm")
			install := "npm install --no-audit --no-fund --no-update-notifier dummy"
			if where == "Network" {
				m.internet(tunnelling(m.serve(m.listen("tcp", "127.0.0.1:0"), registry), registry))
				m.Write("~/.npmrc", "registry=http://registry.test/\n//registry.test/:_authToken=dummy-credential\n")
			} else {
				install += " --registry " + m.serve(m.listen("tcp", "127.0.0.1:0"), registry).URL
			}
			m.Write("package.json", "{}")
			m.script(works(install).saying("added 1 package"))
			screen := m.Screen()
			screen.Submit("install it")
			screen.WaitFor(where)
			answer(screen, "Once")
			screen.WaitFor("All done.")
			screen.WaitUntilIdle()
			screen.Quit()
			if !m.Exists("node_modules/dummy/package.json") {
				t.Error("the package is not installed")
			}
		})
	}
}

// tunnelling is a proxy that leads every CONNECT to target, and answers plain requests itself.
func tunnelling(target *service, plain http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			plain(w, r)
			return
		}
		server, err := helper.DialLoopback(atoi(target.port))
		if err != nil {
			return
		}
		defer server.Close()
		client, buffered, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(server, buffered)
			server.Close()
		}()
		_, _ = io.Copy(client, server)
	}
}

func TestATunnelCarriesAnyBytes(t *testing.T) {
	m := newMachine(t)
	t.Parallel()
	m.need("curl")
	m.internet(tunnelling(m.service(), http.NotFound))
	m.play("--yes", works("curl -fsS --proxytunnel http://packages.test/").saying("greetings from packages.test"))
}

// otherLoopbackName finds one in the hosts file, so that no name server is asked.
func otherLoopbackName(t *testing.T) string {
	hosts, _ := os.ReadFile("/etc/hosts")
	for line := range strings.Lines(string(hosts)) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "127.0.0.1" && fields[len(fields)-1] != "localhost" {
			return strings.ToLower(fields[len(fields)-1])
		}
	}
	t.Skip("loopback has no name here but localhost")
	return ""
}

func TestAYesToANameIsNoYesToALocalService(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.need("curl")
	name, service := otherLoopbackName(t), m.service()
	m.Setenv("NO_PROXY", name)
	get := "curl -fsS --noproxy '' http://" + name + ":" + service.port
	settings := "[sandbox]\nhosts = ['" + name + "']\n"
	m.Write(harness.ConfigFile, settings)
	m.play("", fails(get).saying("local port "+service.port), fails(get+" --proxytunnel").saying("local port "+service.port))
	service.wantRequests(t, 0)
	m.Write(harness.ConfigFile, settings+"ports = ["+service.port+"]\n")
	m.play("", works(get).saying("greetings"))
}

func TestNpmAsksNothingToRunAScript(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.need("npm")
		internet := m.internet(greet)
		m.Write("package.json", `{"scripts": {"test": "echo passed"}}`)
		m.play("", works("npm test").saying("passed").without("Sandbox"))
		internet.wantRequests(m.t, 0)
	})
}

func TestNpmInstallsFromAnAllowedHost(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.need("npm")
		m.internet(tunnelling(m.serve(m.listen("tcp", "127.0.0.1:0"), registry), registry))
		m.Write("~/.npmrc", "registry=http://registry.test/\n")
		m.Write(harness.ConfigFile, "[sandbox]\nhosts = ['registry.test']\n")
		m.Write("package.json", "{}")
		m.play("", works("npm install --no-audit --no-fund dummy").saying("added 1 package"))
	})
}
