// Command ansi2svg turns a terminal's screen, as tmux capture-pane -e prints it, into a picture.
package main

import (
	"flag"
	"fmt"
	"html"
	"image/color"
	"io"
	"log"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/cellbuf"
)

// Sizes are in pixels. A cell is as high as the box-drawing characters of common fonts, so that they join.
const (
	fontSize              = 15
	cellWidth, cellHeight = 9, 18
	baseline              = 14
	margin                = 12
)

// noBreakSpace keeps a run of blanks from being shown as one.
const noBreakSpace = "\u00a0"

type colours struct{ text, background string }

func main() {
	light := flag.Bool("light", false, "draw dark text on a light background")
	flag.Parse()
	screen, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	defaults := colours{"#d8d8d8", "#1c1c1c"}
	if *light {
		defaults = colours{"#1c1c1c", "#ffffff"}
	}
	fmt.Print(picture(strings.TrimSuffix(string(screen), "\n"), defaults))
}

func picture(screen string, defaults colours) string {
	lines, columns := strings.Split(screen, "\n"), 0
	for _, line := range lines {
		columns = max(columns, ansi.StringWidth(line))
	}
	cells := cellbuf.NewBuffer(columns+1, len(lines))
	cellbuf.SetContent(cells, screen)

	var svg strings.Builder
	width, height := columns*cellWidth+2*margin, len(lines)*cellHeight+2*margin
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="Menlo,'DejaVu Sans Mono',Consolas,monospace" font-size="%d" fill="%s">`+"\n", width, height, fontSize, defaults.text)
	fmt.Fprintf(&svg, `<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", defaults.background)
	for y := range lines {
		for _, r := range runs(cells, y) {
			r.draw(&svg, margin+y*cellHeight, defaults)
		}
		svg.WriteByte('\n')
	}
	return svg.String() + "</svg>\n"
}

// run is neighbouring cells of one style, whose characters are all narrow or all wide.
type run struct {
	text      string
	x, width  int
	style     cellbuf.Style
	character int
}

func runs(cells *cellbuf.Buffer, y int) []run {
	var all []run
	for x := range cells.Width() {
		cell := cells.Cell(x, y)
		if cell == nil || cell.Width == 0 {
			continue
		}
		if len(all) == 0 || !all[len(all)-1].style.Equal(&cell.Style) || all[len(all)-1].character != cell.Width {
			all = append(all, run{x: x, style: cell.Style, character: cell.Width})
		}
		last := &all[len(all)-1]
		last.text, last.width = last.text+cell.String(), last.width+cell.Width
	}
	return all
}

func (r run) draw(svg *strings.Builder, top int, defaults colours) {
	own := colours{hex(r.style.Fg, defaults.text), hex(r.style.Bg, defaults.background)}
	if r.style.Attrs&cellbuf.ReverseAttr != 0 {
		own = colours{own.background, own.text}
	}
	left := margin + r.x*cellWidth
	if own.background != defaults.background {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, left, top, r.width*cellWidth, cellHeight, own.background)
	}
	text := strings.TrimSpace(r.text)
	if text == "" {
		return
	}
	left += strings.Index(r.text, text) * cellWidth
	fmt.Fprintf(svg, `<text x="%d" y="%d" textLength="%d"`, left, top+baseline, ansi.StringWidth(text)*cellWidth)
	if own.text != defaults.text {
		fmt.Fprintf(svg, ` fill="%s"`, own.text)
	}
	if r.style.Attrs&cellbuf.BoldAttr != 0 {
		svg.WriteString(` font-weight="bold"`)
	}
	fmt.Fprintf(svg, ">%s</text>", html.EscapeString(strings.ReplaceAll(text, " ", noBreakSpace)))
}

func hex(c color.Color, otherwise string) string {
	if c == nil {
		return otherwise
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
