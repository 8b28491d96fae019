//go:build linux

package main

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"freegent/app"
	"freegent/app/protocol"
	"freegent/providers/mockmodel"
)

const (
	needleFile = "zz_haystack.go"
	needle     = "theNeedleItself"
	lastReply  = "The long session ends here."
)

// furnish fills the project with real source and stored sessions, and returns the id of the long one.
func furnish(s sample, size size) (session string) {
	sources := copySources(s, size.files)
	s.home.Write(needleFile, "package main\n\nvar "+needle+" int\n")
	s.home.Write("skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies code\n---\nSort the imports.\n")
	s.home.Write("roles/ship.toml", "[[step]]\nrole = \"coder\"\nprompt = \"Ship it.\"\n")
	must(s, os.RemoveAll(s.home.Path(".git")))
	commit(s, s.home.Dir)

	ctx, engine := context.Background(), app.New(slog.New(slog.DiscardHandler))
	defer engine.Close()
	conn, err := engine.Connect(ctx, protocol.Options{Workspace: s.home.Dir, Environment: s.home.Env, APIURL: s.model.url, Model: "mock", Sandbox: "off"})
	must(s, err)
	defer conn.Close()
	do := func(name, text string, replies ...mockmodel.Reply) {
		s.model.play(s, s.api, replies...)
		_, err := conn.Do(ctx, protocol.Command{Name: name, Text: text})
		must(s, err)
		for ended := name != protocol.Send; !ended; {
			events, err := conn.Next(ctx)
			must(s, err)
			ended = slices.ContainsFunc(events, func(event protocol.Event) bool {
				if event.Status != nil {
					session = event.Status.SessionID
				} else if event.Turn != nil && event.Turn.Error != nil {
					s.Fatalf("%v", event.Turn.Error)
				}
				return event.Turn != nil
			})
		}
	}
	for n := range size.sessions - 1 {
		do(protocol.Send, fmt.Sprint("Short talk ", n), mockmodel.Text(markdown(1000, "short")))
		do("clear", "")
	}
	for n := range size.messages / 2 {
		if n > 0 && n%100 == 0 {
			do("compact", "", mockmodel.Text("They read files and took notes."))
		}
		do(protocol.Send, fmt.Sprint("Turn ", n+1), mockmodel.Call("read", mockmodel.Args{"path": sources[n*7%len(sources)], "limit": 80}).
			Call("write", mockmodel.Args{"path": fmt.Sprintf("notes/%d.md", n), "content": markdown(400, "noted")}),
			mockmodel.Text(markdown(800, "replied")+lastReply))
	}
	return session
}

// copySources takes Go files of up to 256 KB from the module cache, going round it as often as it must.
func copySources(s sample, count int) (names []string) {
	output, err := exec.Command("go", "env", "GOMODCACHE").Output()
	must(s, err)
	cache := strings.TrimSpace(string(output))
	for round := 0; len(names) < count; round++ {
		must(s, filepath.Walk(cache, func(path string, info fs.FileInfo, err error) error {
			switch {
			case len(names) == count:
				return fs.SkipAll
			case err != nil || !info.Mode().IsRegular() || filepath.Ext(path) != ".go" || info.Size() > 256<<10:
				return err
			}
			names = append(names, fmt.Sprint("src", round, strings.TrimPrefix(path, cache)))
			s.home.Write(names[len(names)-1], s.home.Read(path))
			return nil
		}))
		if len(names) == 0 {
			s.Fatalf("there is no Go source in %s", cache)
		}
	}
	return names
}
