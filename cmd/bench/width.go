//go:build linux

package main

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"strconv"
	"strings"
	"time"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

// size is how much there is in a project.
type size struct{ files, sessions, messages int }

func sizes(t harness.T, scales string) (all []size) {
	for word := range strings.SplitSeq(scales, ",") {
		scale, err := strconv.Atoi(word)
		if err != nil || scale < 1 {
			t.Fatalf("-scales takes whole numbers, such as 1,10, not %q", word)
		}
		all = append(all, size{5000 * scale, 100 * scale, 200 * scale})
	}
	return all
}

// sweep times everything that a user can wait on, at each size, in process and through a gateway.
// A failed check ends it.
func sweep(t harness.T, out io.Writer, sizes []size, runs int, load workload) {
	results := table{corner: "Median, ms"}
	for _, size := range sizes {
		results.columns = append(results.columns, fmt.Sprint(size.files, " files"), "through a gateway")
	}
	defer results.print(out, false)
	model := startModel(t)
	for i, size := range sizes {
		must(t, harness.Do(func(t harness.T) {
			log.Printf("making %d files, %d sessions and one of %d messages", size.files, size.sessions, size.messages)
			p := newPlayer(t, freegent, model, load)
			session := furnish(sample{t, p}, size)
			for way, command := range []string{"chat", "attach"} {
				log.Println("measuring", command)
				for range cmp.Or(runs, 3) {
					must(t, p.try(func(s sample) {
						v := &visit{sample: s, session: session, record: func(row string, took time.Duration) {
							results.add(row, 2*i+way, []float64{ms(took)}, nil)
						}}
						v.screen(command)
						v.tools()
						v.subcommands()
					}))
				}
			}
		}))
	}
}

// visit goes through everything once, and leaves the long session's length as it was.
type visit struct {
	sample
	session  string
	terminal *harness.Terminal
	record   func(row string, took time.Duration)
}

// tools times each call from the model's side, in one turn of a session of its own.
func (v *visit) tools() {
	type args = mockmodel.Args
	unique := fmt.Sprint(time.Now().UnixNano())
	steps := []struct {
		row, tool string
		args      args
		result    string
	}{
		{"read", "read", args{"path": needleFile}, needle},
		{"read, a folder", "read", args{"path": "."}, needleFile},
		{"read, a missing file", "read", args{"path": "nowhere/" + needleFile}, "nowhere/"},
		{"write, the first change", "write", args{"path": unique, "content": "one\n"}, unique},
		{"edit", "edit", args{"path": unique, "old_string": "one", "new_string": "two"}, unique},
		{"grep, a rare word", "grep", args{"pattern": needle}, needleFile},
		{"grep, a common word", "grep", args{"pattern": "func"}, "func"},
		{"grep, an expression", "grep", args{"pattern": `[a-z]+Needle\w+`}, needleFile},
		{"grep, any case", "grep", args{"pattern": strings.ToUpper(needle), "ignore_case": true}, needleFile},
		{"glob", "glob", args{"pattern": "**/*.go"}, ".go"},
		{"shell, the first", "shell", args{"command": "cat " + unique}, "two"},
		{"shell, that writes", "shell", args{"command": "rm " + unique + " && echo go''ne"}, "gone"},
		{"shell, in the background", "shell", args{"command": "echo up; sleep 60", "background": true}, "job"},
		{"job", "job", args{"id": "1", "stop": true}, "topped"},
		{"plan", "plan", args{"steps": []args{{"text": "Look", "status": "done"}}}, "lan"},
		{"skill", "skill", args{"name": "tidy"}, "Sort the imports."},
	}
	var calls []mockmodel.Reply
	for _, step := range steps {
		calls = append(calls, mockmodel.Call(step.tool, step.args))
	}
	requests, _, _ := v.turn(calls...)
	for n, step := range steps {
		body := string(requests[n+1].body)
		result, _, _ := strings.Cut(body[strings.LastIndex(body, `"role":"tool"`):], `"tools":[`)
		if !strings.Contains(result, step.result) {
			v.Errorf("no %q in %.300s", step.result, result)
		}
		v.record("tool "+step.row, requests[n+1].arrived.Sub(requests[n].answered))
	}
}

func (v *visit) subcommands() {
	const model = " --api-url $URL --model mock"
	for _, line := range [][2]string{
		{"--help", "Usage"},
		{"agent -m hi" + model, finalReply},
		{"agent exec hi" + model, finalReply},
		{"agent -m hi --resume $ID" + model, finalReply},
		{"sessions rewind $ID", ""},
		{"sessions list", v.session},
		{"sessions export $ID", "Turn 1"},
		{"sessions redo $ID", ""},
		{"sessions rewind $ID", ""},
		{"sessions prune", ""},
		{"models" + model, "mock"},
		{"config get thinking_level", ""},
		{"config set mouse true", ""},
		{"config validate", ""},
		{"doctor" + model, "sandbox"},
		{"secrets list", ""},
		{"docs rewind", "Rewind"},
		{"completion zsh", "compdef"},
	} {
		v.model.play(v, v.api, mockmodel.Text(finalReply))
		output, wall, _ := v.run(v.command("--log-file $LOG " + strings.ReplaceAll(line[0], "$ID", v.session)))
		if !strings.Contains(output, line[1]) {
			v.Errorf("no %q in %.300q", line[1], output)
		}
		v.record("freegent "+strings.NewReplacer("$ID", "ID", model, "").Replace(line[0]), wall)
	}
}
