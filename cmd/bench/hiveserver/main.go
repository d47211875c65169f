// Command hiveserver runs a HiveServer2 on the loopback address until it is interrupted, to try scripts by hand:
//
//	go run ./cmd/bench/hiveserver [-strict] [-zone Asia/Shanghai]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"scd2hive/hql/hivetest"
)

func main() {
	var site hivetest.Site
	flag.BoolVar(&site.StrictManagedTables, "strict", false, "refuse managed tables that are not transactional")
	flag.StringVar(&site.TimeZone, "zone", "UTC", "the server's time zone")
	flag.Parse()
	server, err := hivetest.StartServer(site)
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Printf("URL=%q\nBEELINE=%q\n", server.URL, server.Beeline)
	<-interrupted.Done()
}
