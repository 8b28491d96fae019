package panels

import (
	"path"
	"slices"
	"strings"

	"freegent/app/protocol"
	"freegent/panels/style"
)

// projectPanel is the file tree. It lists only the folders that are open.
type projectPanel struct {
	inert
	session *session
	// open holds the open folders by path, the workspace itself as ".".
	open  map[string]*folder
	files list[protocol.FileInfo]

	// preview, of the file at previewed, takes the tree's place while it is set.
	preview   *preview
	previewed string
}

type folder struct {
	loader  loader
	entries []protocol.FileInfo
}

func newProjectPanel(s *session) *projectPanel {
	return &projectPanel{session: s, open: map[string]*folder{".": {}}}
}

func (p *projectPanel) refresh() {
	for name := range p.open {
		p.list(name)
	}
	if p.preview != nil {
		p.preview.fetch(p.session, protocol.PreviewFile, p.previewed)
	}
}

func (p *projectPanel) list(name string) {
	folder := p.open[name]
	folder.loader.load(p.session, protocol.ListFolder, name, func(reply protocol.Reply) {
		if !slices.Equal(folder.entries, reply.Files) {
			folder.entries = reply.Files
			p.arrange()
		}
	})
}

func (p *projectPanel) arrange() {
	p.files.replace(p.appendTree(nil, "."), func(file protocol.FileInfo) string { return file.Path })
}

func (p *projectPanel) appendTree(files []protocol.FileInfo, name string) []protocol.FileInfo {
	for _, entry := range p.open[name].entries {
		if files = append(files, entry); entry.Folder && p.open[entry.Path] != nil {
			files = p.appendTree(files, entry.Path)
		}
	}
	return files
}

func (p *projectPanel) click(row int) outcome {
	if p.preview != nil {
		return ignored
	}
	return p.files.clickOn(row, p)
}

func (p *projectPanel) perform(act action) outcome {
	if p.preview != nil {
		if act == actClose || act == actSend || act == actLeft {
			p.preview = nil
			return handled
		}
		return p.preview.scroll(act)
	}
	file, ok := p.files.current()
	if !ok || act != actSend && act != actLeft && act != actRight {
		return p.files.move(act)
	}
	switch open := p.open[file.Path] != nil; {
	case open && act != actRight:
		p.close(file.Path)
	case act == actLeft:
		if parent := slices.IndexFunc(p.files.items, func(f protocol.FileInfo) bool { return f.Path == path.Dir(file.Path) }); parent >= 0 {
			p.files.marked = parent
		}
	case !file.Folder:
		p.preview, p.previewed = &preview{}, file.Path
		p.preview.fetch(p.session, protocol.PreviewFile, file.Path)
	case !open:
		p.open[file.Path] = &folder{}
		p.list(file.Path)
	}
	return handled
}

func (p *projectPanel) close(name string) {
	for open := range p.open {
		if open == name || strings.HasPrefix(open, name+"/") {
			delete(p.open, open)
		}
	}
	p.arrange()
}

func (p *projectPanel) draw(width, height int) page {
	if p.preview != nil {
		return page{
			title: "Project", note: style.Exact(p.previewed, style.Bold).Clip(width - 16),
			rows:  p.preview.rows(width, tall(height), "The file is empty."),
			hints: []hint{{actUp, "scroll"}, {actClose, "back"}},
		}.filled(tall(height))
	}
	rows := p.files.rows(width, usual(height), p.drawFile)
	if root := p.open["."]; len(rows) == 0 || root.loader.err != nil {
		rows = root.loader.placeholder("The folder is empty.", width)
	}
	return page{
		title: "Project", rows: rows, hints: pickerHints("open"),
		note: p.files.position(),
	}
}

func (p *projectPanel) drawFile(file protocol.FileInfo) (left, right style.Line) {
	sign, name, look := "  ", path.Base(file.Path), style.Plain
	open := p.open[file.Path]
	if file.Folder {
		sign, name, look = "+ ", name+"/", style.Accent
		if open != nil {
			sign = "− "
		}
	}
	left = join(styled(style.Spaces(2*strings.Count(file.Path, "/"))+sign, style.Muted), style.Exact(name, look))
	if file.Changed {
		left = join(left, styled("  ● changed", style.Warning))
	}
	if open != nil && open.loader.err != nil {
		left = join(left, label("  "+open.loader.err.Error(), style.Error))
	}
	return left, nil
}
