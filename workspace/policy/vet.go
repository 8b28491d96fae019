package policy

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// plainSettings are git settings that name nothing to run.
const plainSettings = `core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase
	core.precomposeunicode core.symlinks core.autocrlf core.eol extensions.objectformat extensions.refstorage
	user.name user.email commit.gpgsign init.defaultbranch pull.rebase lfs.repositoryformatversion
	remote.url remote.fetch remote.tagopt remote.promisor remote.partialclonefilter
	branch.remote branch.merge submodule.url submodule.active`

// VetRepository lists what in a new .git could make git run code. If its config
// is among that, plain is what remains of it.
func VetRepository(dotGit string) (unsafe []string, plain []byte) {
	if info, err := os.Lstat(dotGit); err != nil {
		return nil, nil
	} else if !info.IsDir() {
		return []string{dotGit}, nil
	}
	if exists(dotGit + "/commondir") {
		unsafe = append(unsafe, dotGit+"/commondir")
	}
	hooks, _ := os.ReadDir(dotGit + "/hooks")
	if isLink(dotGit + "/hooks") {
		unsafe, hooks = append(unsafe, dotGit+"/hooks"), nil
	}
	for _, hook := range hooks {
		// No hook's name has a dot, and git's samples do.
		if !strings.Contains(hook.Name(), ".") {
			unsafe = append(unsafe, dotGit+"/hooks/"+hook.Name())
		}
	}

	var parsed config.Config
	text := readSmall(dotGit + "/config")
	changed := config.NewDecoder(strings.NewReader(text)).Decode(&parsed) != nil || len(text) == smallFile || isLink(dotGit+"/config")
	keep := func(section string, options config.Options) config.Options {
		return slices.DeleteFunc(options, func(option *config.Option) bool {
			plain := slices.Contains(strings.Fields(plainSettings), strings.ToLower(section+"."+option.Key))
			changed = changed || !plain
			return !plain
		})
	}
	for _, section := range parsed.Sections {
		section.Options = keep(section.Name, section.Options)
		for _, sub := range section.Subsections {
			sub.Options = keep(section.Name, sub.Options)
		}
	}
	if !changed {
		return unsafe, nil
	}
	var rest bytes.Buffer
	_ = config.NewEncoder(&rest).Encode(&parsed) // A buffer takes every write.
	return append(unsafe, dotGit+"/config"), append(rest.Bytes(), '\n')
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
