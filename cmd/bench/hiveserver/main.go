// Command hiveserver runs a HiveServer2 on the loopback address until it is interrupted. It holds the samples' tables, so
// that --hive and the scripts can be tried by hand. From the root of the source tree:
//
//	go run ./cmd/bench/hiveserver [-empty] [-strict] [-zone Asia/Shanghai]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"scd2hive/hql/hivetest"
	"scd2hive/translate/sampletest/warehouse"
)

func main() {
	var site hivetest.Site
	empty := flag.Bool("empty", false, "leave the samples' tables out")
	flag.BoolVar(&site.StrictManagedTables, "strict", false, "refuse managed tables that are not transactional; implies -empty")
	flag.StringVar(&site.TimeZone, "zone", "UTC", "the server's time zone")
	flag.Parse()
	if err := serve(site, *empty || site.StrictManagedTables); err != nil {
		log.Fatal(err)
	}
}

func serve(site hivetest.Site, empty bool) error {
	samples, _ := filepath.Glob("samples/*/sample.yaml") // the pattern is valid
	if len(samples) == 0 && !empty {
		return errors.New("there is no folder of samples here; run this from the root of the source tree, or with -empty")
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := hivetest.StartServer(site)
	if err != nil {
		return err
	}
	defer server.Close()
	url := server.URL
	if !empty {
		for i, file := range samples {
			samples[i] = filepath.Dir(file)
		}
		hivevars, err := warehouse.Install(interrupted, url, samples...)
		if err != nil {
			return err
		}
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(hivevars)) {
			pairs = append(pairs, name+"="+hivevars[name])
		}
		url += "#" + strings.Join(pairs, ";")
	}
	fmt.Printf("URL=%q\nBEELINE=%q\n", url, server.Beeline)
	<-interrupted.Done()
	return nil
}
