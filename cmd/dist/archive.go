package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"freegent/app/protocol"
)

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write(data) // A buffer takes everything.
	_ = writer.Close()
	return out.Bytes()
}

// tarball holds the files and the folders above them, in order, as root's.
func (r release) tarball(files map[string][]byte, executable string) ([]byte, error) {
	members := maps.Clone(files)
	for name := range files {
		for at, c := range name {
			if c == '/' {
				members[name[:at+1]] = nil
			}
		}
	}
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		// dpkg reads GNU's extensions, and not PAX's.
		header := &tar.Header{Name: name, Size: int64(len(members[name])), Mode: 0o644, ModTime: r.time, Uname: "root", Gname: "root", Format: tar.FormatGNU}
		if name == executable || strings.HasSuffix(name, "/") {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(members[name]); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return gzipped(out.Bytes()), err
}

const control = `Package: freegent
Version: %s
Architecture: %s
Maintainer: %s
Installed-Size: %d
Recommends: ca-certificates
Section: devel
Priority: optional
Description: coding agent for the terminal
 It works in your project inside a sandbox, and can undo whatever it did.
`

// deb lays a package out as deb(5) describes: an ar archive of three members.
func (r release) deb(architecture string, files []file) ([]byte, error) {
	installed, kibibytes := map[string][]byte{}, 0
	var sums []byte
	for _, f := range files {
		name, data := "usr/"+f.installed, f.data
		if strings.HasPrefix(f.installed, "share/man/") {
			name, data = name+".gz", gzipped(data)
		}
		installed["./"+name] = data
		kibibytes += (len(data) + 1023) / 1024
		sums = fmt.Appendf(sums, "%x  %s\n", md5.Sum(data), name)
	}
	about, aboutErr := r.tarball(map[string][]byte{"./control": fmt.Appendf(nil, control, protocol.Release, architecture, r.maintainer, kibibytes), "./md5sums": sums}, "")
	data, err := r.tarball(installed, "./usr/bin/freegent")

	out := []byte("!<arch>\n")
	add := func(name string, member []byte) {
		out = append(fmt.Appendf(out, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", name, r.time.Unix(), 0, 0, 0o100644, len(member)), member...)
		if len(member)%2 == 1 {
			out = append(out, '\n')
		}
	}
	add("debian-binary", []byte("2.0\n"))
	add("control.tar.gz", about)
	add("data.tar.gz", data)
	return out, errors.Join(aboutErr, err)
}
