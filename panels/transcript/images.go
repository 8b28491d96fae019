package transcript

import (
	"fmt"
	"maps"

	"freegent/app/protocol"
	"freegent/panels/markdown"
	"freegent/panels/picture"
	"freegent/panels/style"
)

const (
	mostPicturesAnItem = 4
	mostPictures       = 24
	pictureIndent      = 2
)

type imageAt struct{ entry, number int }

type loadedImage struct {
	thumbnail *picture.Thumbnail
	problem   string
}

// gallery holds the thumbnails of the log's latest images.
type gallery struct {
	enabled bool
	// latest is the images that may show as pictures. It is nil when out of date.
	latest map[imageAt]bool
	// loaded has an empty value for an image that has been asked for.
	loaded     map[string]loadedImage
	wanted     []protocol.Image
	placements []picture.Placement
}

func (g *gallery) reset() { g.latest = nil }

// ShowPictures says whether the terminal can show images. If not, each is a line of text.
func (l *Log) ShowPictures(enabled bool) { l.gallery.enabled, l.changed = enabled, true }

// WantedImages returns, once each, the images that have come into view and
// that SetImage should be called for.
func (l *Log) WantedImages() []protocol.Image {
	wanted := l.gallery.wanted
	l.gallery.wanted = nil
	return wanted
}

// SetImage gives an image its thumbnail, or the reason why it has none.
func (l *Log) SetImage(id string, thumbnail *picture.Thumbnail, err error) {
	if _, asked := l.gallery.loaded[id]; !asked {
		return
	}
	loaded := loadedImage{thumbnail: thumbnail}
	if err != nil {
		loaded = loadedImage{problem: err.Error()}
	}
	l.gallery.loaded[id], l.changed = loaded, true
}

// Placements returns where the last Rows left room for pictures, from the view's corner.
func (l *Log) Placements() []picture.Placement { return l.gallery.placements }

// mayShow reports whether an image is among the latest, and lets go of those that no longer are.
func (l *Log) mayShow(at imageAt) bool {
	g := &l.gallery
	if g.enabled && g.latest == nil {
		g.latest = map[imageAt]bool{}
		ids := map[string]bool{}
		for index := len(l.entries) - 1; index >= 0 && len(g.latest) < mostPictures; index-- {
			images := l.item(index).Images
			for number := range min(len(images), mostPicturesAnItem, mostPictures-len(g.latest)) {
				g.latest[imageAt{index, number}], ids[images[number].ID] = true, true
			}
		}
		maps.DeleteFunc(g.loaded, func(id string, _ loadedImage) bool { return !ids[id] })
	}
	return g.enabled && g.latest[at]
}

// imagePart is a caption, and blank rows under it where there is a thumbnail.
type imagePart struct {
	image protocol.Image
	loadedImage
	pictured bool
	mostRows int
}

func (l *Log) imagePart(at imageAt) part {
	part := imagePart{image: l.item(at.entry).Images[at.number], pictured: l.mayShow(at)}
	if part.pictured {
		part.loadedImage, part.mostRows = l.gallery.loaded[part.image.ID], min(l.height-1, picture.MaxRows)
	}
	return part
}

func (p imagePart) layout(width int, _ *markdown.Renderer) []style.Line {
	caption := append(margin(pictureIndent), style.Span{Text: "[image] ", Style: style.Muted})
	caption = append(caption, style.Exact(style.Head(p.image.Name, longestHead), style.Plain)...)
	if p.thumbnail == nil {
		if p.problem != "" {
			caption = append(caption, style.Label(": "+p.problem, style.Muted)...)
		}
		return caption.Wrap(width)
	}
	size := p.thumbnail.Original
	caption = append(caption, style.Span{Text: fmt.Sprintf("  %d×%d", size.X, size.Y), Style: style.Muted})
	_, rows := p.cells(width)
	return append([]style.Line{caption}, make([]style.Line, rows)...)
}

func (p imagePart) cells(width int) (columns, rows int) {
	if width <= pictureIndent || p.mostRows < 1 {
		return 0, 0
	}
	return p.thumbnail.Cells(width-pictureIndent, p.mostRows)
}

// placePictures goes over the frame for the images that it shows.
func (l *Log) placePictures() {
	g := &l.gallery
	g.placements = nil
	for y, at := range l.positions {
		if !g.enabled || len(l.item(at.entry).Images) == 0 {
			continue
		}
		part, ok := l.part(at.entry, at.part).(imagePart)
		if !ok || !part.pictured {
			continue
		}
		if _, asked := g.loaded[part.image.ID]; !asked {
			if g.loaded == nil {
				g.loaded = map[string]loadedImage{}
			}
			g.loaded[part.image.ID], g.wanted = loadedImage{}, append(g.wanted, part.image)
		}
		if part.thumbnail != nil && (at.row == 1 || at.row > 1 && y == 0) {
			columns, rows := part.cells(l.width - 2*l.edge())
			above := at.row - 1
			g.placements = append(g.placements, picture.Placement{
				Thumbnail: part.thumbnail, X: l.edge() + pictureIndent, Y: y, Columns: columns, Rows: rows,
				Above: above, Below: max(rows-above-(len(l.positions)-y), 0),
			})
		}
	}
}
