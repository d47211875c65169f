package export

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/transform"

	"scd2hive/translate/datastage/graph"
)

// isxExtensions are those of the ISX members that describe jobs, containers, sets, tables and routines.
var isxExtensions = nameSet(".pjb .sjb .qjb .psc .ssc .pst .tbd .srt .prt")

func readArchive(pos graph.Position, file *io.SectionReader, add func(graph.Object)) error {
	archive, err := zip.NewReader(file, file.Size())
	// Member names are never used as paths.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	isISX := slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.EqualFold(path.Base(memberName(f)), "IS-MANIFEST.MF") })
	if !isISX && !slices.ContainsFunc(archive.File, isCloudPakAsset) {
		return ErrNotExport
	}
	if err := checkLimits(archive.File); err != nil {
		return err
	}
	if !isISX {
		readCloudPakArchive(pos, archive.File, add)
		return nil
	}
	for _, member := range archive.File {
		if isxExtensions[strings.ToLower(path.Ext(member.Name))] != "" {
			add(readMember(pos, member, readISXMember))
		}
	}
	return nil
}

// checkLimits trusts the sizes that the archive declares: the zip reader stops a member that outgrows its own.
func checkLimits(members []*zip.File) error {
	if len(members) > MaxMembers {
		return fmt.Errorf("the archive has %d members, more than the limit of %d", len(members), MaxMembers)
	}
	left := uint64(MaxUnpackedSize)
	for _, member := range members {
		if member.UncompressedSize64 > left {
			return fmt.Errorf("the archive unpacks to more than the limit of %d GiB", MaxUnpackedSize>>30)
		}
		left -= member.UncompressedSize64
	}
	return nil
}

func memberName(member *zip.File) string { return strings.ReplaceAll(member.Name, `\`, "/") }

// fileStem is the name of the object in a member or file, as far as its path tells.
func fileStem(pos graph.Position) string {
	base := path.Base(strings.ReplaceAll(firstOf(pos.Member, pos.File), `\`, "/"))
	return strings.TrimSuffix(base, path.Ext(base))
}

func readMember(pos graph.Position, member *zip.File, read func(graph.Position, []byte) graph.Object) graph.Object {
	pos.Member = memberWithoutHost(memberName(member))
	text, err := unpack(member)
	if err != nil {
		return faultf(0, "the member cannot be unpacked: %v", err).damage(fileStem(pos), pos)
	}
	return read(pos, text)
}

// memberWithoutHost drops the first folder of an ISX member, which is the name of the engine's host.
func memberWithoutHost(name string) string {
	if _, rest, found := strings.Cut(name, "/"); found && isxExtensions[strings.ToLower(path.Ext(name))] != "" {
		return rest
	}
	return name
}

func unpack(member *zip.File) ([]byte, error) {
	if member.UncompressedSize64 > MaxObjectSize {
		return nil, errTooLarge
	}
	content, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(transform.NewReader(content, withoutBOM()))
}
