package report

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"scd2hive/translate"
	"scd2hive/translate/output"
)

// maxEmbeddedHQL is how many bytes of compressed HQL report.html holds. If there is more it holds none, and links to the
// files beside it, so that a browser can still open it.
var maxEmbeddedHQL = 24 << 20

// chunkSize is how many loads have their headings compressed together.
const chunkSize = 64

// Pages keeps each load's page of report.html, compressed, so that the load can let go of its texts. The browser unpacks
// a page only when it is opened. The zero value is ready, and is safe for concurrent use.
type Pages struct {
	mutex sync.Mutex
	// details and texts are by the load's ID.
	details, texts map[string][]byte
	textBytes      int
}

// Add takes in a load that has its texts.
func (p *Pages) Add(load *translate.Load) error {
	var text []byte
	detail, err := pack(newDetail(load))
	if err == nil && p.embedsHQL() {
		text, err = pack(newHQLText(load))
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.details == nil {
		p.details, p.texts = map[string][]byte{}, map[string][]byte{}
	}
	p.details[load.ID], p.texts[load.ID] = detail, text
	if p.textBytes += len(text); p.textBytes > maxEmbeddedHQL {
		clear(p.texts)
	}
	return err
}

func (p *Pages) embedsHQL() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.textBytes <= maxEmbeddedHQL
}

func pagesOf(loads []*translate.Load) (*Pages, error) {
	var pages Pages
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, load := range loads {
		group.Go(func() error { return pages.Add(load) })
	}
	return &pages, group.Wait()
}

// writePages writes all that the browser unpacks on demand. An error of w is left to its Flush.
func (r *Report) writePages(w *bufio.Writer) (err error) {
	loads, pages := r.project.All(), r.Pages
	if pages == nil {
		if pages, err = pagesOf(loads); err != nil {
			return err
		}
	}
	var chunk []heading
	for i, load := range loads {
		embed64(w, fmt.Sprint("detail-", i), pages.details[load.ID])
		if text := pages.texts[load.ID]; text != nil {
			embed64(w, fmt.Sprint("hql-", i), text)
		}
		if chunk = append(chunk, heading{facts(load, r.all[i]), r.all[i].Findings}); len(chunk) < chunkSize && i < len(loads)-1 {
			continue
		}
		packed, err := pack(chunk)
		if err != nil {
			return err
		}
		embed64(w, fmt.Sprint("chunk-", i/chunkSize), packed)
		chunk = chunk[:0]
	}
	packed, err := pack(r.Scripts())
	embed64(w, "files", packed)
	return err
}

func embed64(w *bufio.Writer, id string, packed []byte) {
	fmt.Fprintf(w, "<script type=\"application/json\" id=\"%s\">\"%s\"</script>\n", id, base64.StdEncoding.EncodeToString(packed))
}

var packers = sync.Pool{New: func() any {
	packer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return packer
}}

// pack returns a value as JSON, compressed.
func pack[T detail | hqlText | []heading | []output.File](value T) ([]byte, error) {
	var packed bytes.Buffer
	packer := packers.Get().(*gzip.Writer)
	defer packers.Put(packer)
	packer.Reset(&packed)
	encoder := json.NewEncoder(packer)
	encoder.SetEscapeHTML(false)
	err := errors.Join(encoder.Encode(value), packer.Close())
	return bytes.Clone(packed.Bytes()), err
}
