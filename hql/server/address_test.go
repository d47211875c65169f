package server

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestParseURL(t *testing.T) {
	for url, want := range map[string]Address{
		"jdbc:hive2://hive.example":   {Host: "hive.example", Port: 10000},
		" JDBC:Hive2://[::1]/dw;\r\n": {Host: "::1", Port: 10000, Database: "dw"},
		"jdbc:hive2://h:10001/;transportMode=HTTP;httpPath=gateway/hive;SSL=true;sslTrustStore=ca.pem;user=etl": {
			Host: "h", Port: 10001, HTTPPath: "gateway/hive", TLS: true, TrustStore: "ca.pem", User: "etl"},
		"jdbc:hive2://h:1;auth=noSasl?tez.queue.name=etl;hive.server2.transport.mode=http#dt=2025-03-01": {
			Host: "h", Port: 1, NoSASL: true, HTTPPath: "cliservice", Settings: map[string]string{"tez.queue.name": "etl"}, Hivevars: map[string]string{"dt": "2025-03-01"}},
	} {
		got, err := ParseURL(url)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", url, err, diff)
		}
	}
}

func TestARefusedURLIsNotQuoted(t *testing.T) {
	for url, want := range map[string]string{
		"hive://MadeUp":                                       "must begin with",
		"jdbc:hive2://":                                       "one server",
		"jdbc:hive2://h:MadeUp":                               "one server",
		"jdbc:hive2://h/;user=etl;Password=MadeUp":            "take the password out",
		"jdbc:hive2://etl:MadeUp@h/":                          "take the password out",
		"jdbc:hive2://h/;principal=hive/_HOST@MadeUp":         "Kerberos",
		"jdbc:hive2://a,b/;serviceDiscoveryMode=MadeUp":       "ZooKeeper",
		"jdbc:hive2://h/;transportMode=MadeUp":                "binary or http",
		"jdbc:hive2://h/;auth=jwt;jwt=MadeUp":                 "auth may only be",
		"jdbc:hive2://h/;twoWay=true;keyStorePassword=MadeUp": "twoWay",
	} {
		if _, err := ParseURL(url); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "MadeUp") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

// The secret is put where a URL can hold a password, amid any other text.
func FuzzParseURL(f *testing.F) {
	const secret = "MadeUpSecret"
	f.Add("jdbc:hive2://h:10001/dw;transportMode=http;ssl=true;user=etl", "?tez.queue.name=etl#dt=2025-03-01")
	f.Add("jdbc:hive2://[::1]", ";auth=noSasl")
	f.Add("jdbc:hive2://", "h/;principal=hive/_HOST@R")
	f.Fuzz(func(t *testing.T, before, after string) {
		if strings.Contains(before+after, secret) {
			t.Skip()
		}
		for _, middle := range []string{"", ";password=" + secret + ";", "etl:" + secret + "@", ";trustStorePassword=" + secret + ";"} {
			address, err := ParseURL(before + middle + after)
			if err != nil {
				if strings.Contains(err.Error(), secret) {
					t.Fatalf("the error quotes the password: %v", err)
				}
				continue
			}
			if address.Host == "" || address.Port < 0 || address.Port > 65535 || strings.Contains(address.String(), secret) {
				t.Fatalf("%q names the server %q", before+middle+after, address)
			}
		}
		if _, err := ParseURL("jdbc:hive2://h/;password=" + before + after); err == nil {
			t.Fatalf("the password %q was accepted", before+after)
		}
	})
}
