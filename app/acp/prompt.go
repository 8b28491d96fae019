package acp

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"freegent/app/protocol"
)

// offered are the slash commands that need no screen, and leave the connection
// on the session that the editor knows.
var offered = []string{"rewind", "redo", "diff", "retry", "compact", "export", "model", "role", "effort", "set", "btw", "status", "context", "run"}

func commandsUpdate() sdk.SessionUpdate {
	update := &sdk.SessionAvailableCommandsUpdate{}
	for _, name := range offered {
		slash, _ := protocol.FindSlash(name)
		command := sdk.AvailableCommand{Name: slash.Name, Description: slash.Help}
		if slash.Args != "" {
			command.Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: slash.Args}}
		}
		update.AvailableCommands = append(update.AvailableCommands, command)
	}
	return sdk.SessionUpdate{AvailableCommandsUpdate: update}
}

// prompt gathers an editor's blocks into a message.
type prompt struct {
	folder string
	// typed reads as the user wrote it, with a name where they mentioned something.
	typed, attached strings.Builder
	images          []protocol.Attachment
}

func toCommand(blocks []sdk.ContentBlock, folder string) (protocol.Command, error) {
	p := &prompt{folder: folder}
	for _, block := range blocks {
		if err := p.add(block); err != nil {
			return protocol.Command{}, err
		}
	}
	text := p.typed.String()
	if slash, args, ok := protocol.ParseSlash(strings.TrimRight(text, "\r\n")); ok {
		if !slices.Contains(offered, slash.Name) {
			return protocol.Command{}, protocol.Usagef("/%s needs freegent's own screen. Here there are /%s", slash.Name, strings.Join(offered, ", /"))
		}
		// Editors attach the open file unasked, and it is no argument of /role.
		if strings.Contains(slash.Args, "TEXT") && args != "" {
			args += p.attached.String()
		}
		return protocol.Command{Name: slash.Name, Text: args}, nil
	}
	if strings.TrimSpace(text) == "" && len(p.images) > 0 {
		text = "(an image)"
	}
	return protocol.Command{Name: protocol.Send, Text: text + p.attached.String(), Images: p.images}, nil
}

func (p *prompt) add(block sdk.ContentBlock) error {
	switch {
	case block.Text != nil:
		p.typed.WriteString(block.Text.Text)
	case block.ResourceLink != nil:
		p.mention(p.name(block.ResourceLink.Uri))
	case block.Image != nil:
		return p.addImage(*cmp.Or(block.Image.Uri, new("")), block.Image.Data)
	case block.Resource != nil:
		if text := block.Resource.Resource.TextResourceContents; text != nil {
			p.mention(p.name(text.Uri))
			fmt.Fprintf(&p.attached, "\n\n%s, as the editor has it:\n%s", p.name(text.Uri), fenced("", text.Text))
		} else if blob := block.Resource.Resource.BlobResourceContents; blob != nil {
			if blob.MimeType != nil && strings.HasPrefix(*blob.MimeType, "image/") {
				return p.addImage(blob.Uri, blob.Blob)
			}
			return protocol.Usagef("%s is neither text nor an image, so it can't be attached", p.name(blob.Uri))
		}
	default:
		return protocol.Usagef("a prompt can hold text, images and resources, but no audio")
	}
	return nil
}

// mention leaves a command that takes no text as it was typed.
func (p *prompt) mention(name string) {
	typed := p.typed.String()
	if slash, _, ok := protocol.ParseSlash(typed); ok && !strings.Contains(slash.Args, "TEXT") {
		return
	}
	if strings.TrimRight(typed, " \n(") == typed && typed != "" {
		p.typed.WriteString(" ")
	}
	p.typed.WriteString("`" + name + "`")
}

func (p *prompt) addImage(uri, encoded string) error {
	name := path.Base(cmp.Or(p.name(uri), "image"))
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return protocol.Usagef("cannot attach %s: its data is not base64", name)
	}
	p.images = append(p.images, protocol.Attachment{Name: name, Data: data})
	return nil
}

// name gives a file as the tools take it, and any other resource by its address.
func (p *prompt) name(uri string) string {
	address, err := url.Parse(uri)
	if err != nil || address.Scheme != "file" {
		return uri
	}
	name := address.Path
	if relative, err := filepath.Rel(p.folder, name); err == nil && filepath.IsLocal(relative) {
		name = relative
	}
	if address.Fragment != "" {
		name += "#" + address.Fragment
	}
	return name
}

func imageBlock(data []byte, mime string) sdk.ContentBlock {
	return sdk.ImageBlock(base64.StdEncoding.EncodeToString(data), mime)
}

// fenced makes text a Markdown code block that nothing in it can end.
func fenced(language, text string) string {
	longest, run := 2, 0
	for at := range len(text) {
		if run++; text[at] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}
