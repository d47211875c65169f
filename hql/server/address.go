// Package server talks to a HiveServer2.
package server

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
)

// Address is what a JDBC URL says.
type Address struct {
	Host     string
	Port     int
	Database string
	User     string
	// HTTPPath is empty for the binary transport.
	HTTPPath string
	NoSASL   bool
	TLS      bool
	// TrustStore names a file of certificates to trust in place of the system's.
	TrustStore string
	// Settings and Hivevars are the lists after ? and #.
	Settings, Hivevars map[string]string
}

const (
	urlScheme       = "jdbc:hive2://"
	defaultPort     = "10000"
	defaultHTTPPath = "cliservice"
)

// ErrKerberos is the answer to a URL with a principal. The client library has Kerberos only with cgo.
var ErrKerberos = errors.New("this program cannot log in with Kerberos")

// ParseURL reads jdbc:hive2://HOST:PORT/DATABASE;OPTIONS?SETTINGS#HIVEVARS. Its errors quote no value, which could be a secret.
func ParseURL(url string) (Address, error) {
	url = strings.TrimSpace(url)
	if len(url) < len(urlScheme) || !strings.EqualFold(url[:len(urlScheme)], urlScheme) {
		return Address{}, errors.New("the URL must begin with " + urlScheme)
	}
	rest, hivevars, _ := strings.Cut(url[len(urlScheme):], "#")
	rest, settings, _ := strings.Cut(rest, "?")
	rest, optionList, _ := strings.Cut(rest, ";")
	server, database, _ := strings.Cut(rest, "/")
	options := map[string]string{}
	for name, value := range pairs(optionList) {
		options[strings.ToLower(name)] = value
	}
	address := Address{
		Database: database, User: options["user"], TrustStore: options["ssltruststore"], Settings: pairs(settings), Hivevars: pairs(hivevars),
		NoSASL: strings.EqualFold(options["auth"], "noSasl"), TLS: strings.EqualFold(options["ssl"], "true"),
	}
	// Hive 0.13 had these two among the settings, and its driver still takes them there.
	switch transport := cmp.Or(options["transportmode"], address.Settings["hive.server2.transport.mode"], "binary"); strings.ToLower(transport) {
	case "http":
		address.HTTPPath = strings.TrimPrefix(cmp.Or(options["httppath"], address.Settings["hive.server2.thrift.http.path"], defaultHTTPPath), "/")
	case "binary":
	default:
		return Address{}, errors.New("transportMode must be binary or http")
	}
	delete(address.Settings, "hive.server2.transport.mode")
	delete(address.Settings, "hive.server2.thrift.http.path")
	if err := refuseOptions(options, url); err != nil {
		return Address{}, err
	}
	var err error
	address.Host, address.Port, err = splitServer(server)
	return address, err
}

func pairs(list string) map[string]string {
	values := map[string]string{}
	for pair := range strings.SplitSeq(list, ";") {
		if name, value, _ := strings.Cut(pair, "="); strings.TrimSpace(name) != "" {
			values[strings.TrimSpace(name)] = value
		}
	}
	return values
}

func refuseOptions(options map[string]string, url string) error {
	_, hasPassword := options["password"]
	server, _, _ := strings.Cut(url, ";")
	auth := strings.ToLower(options["auth"])
	switch {
	case hasPassword || strings.Contains(server, "@"):
		return fmt.Errorf("take the password out of the URL, where others can see it: set %s, or type it when asked", PasswordVariable)
	case options["principal"] != "" || strings.HasPrefix(auth, "kerberos"):
		return ErrKerberos
	case options["servicediscoverymode"] != "":
		return errors.New("servers are not looked up in ZooKeeper: name one HiveServer2, as Beeline prints it on connecting")
	case strings.EqualFold(options["twoway"], "true"):
		return errors.New("twoWay, a certificate for the client, is not supported")
	case auth != "" && auth != "nosasl" && auth != "ldap" && auth != "none":
		return errors.New("auth may only be noSasl; a user and a password need no such option")
	}
	return nil
}

func splitServer(server string) (string, int, error) {
	if !strings.Contains(server[strings.LastIndex(server, "]")+1:], ":") {
		server += ":" + defaultPort
	}
	host, portText, err := net.SplitHostPort(server)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil || host == "" {
		return "", 0, errors.New("the URL must name one server, as in " + urlScheme + "HOST:" + defaultPort)
	}
	return host, int(port), nil
}

// String names the server, and holds no secret.
func (a Address) String() string { return net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }
