package app

import (
	"fmt"
	"net"
)

// PublicURL returns the address that a server with these settings has, for a command that prints a link.
func (s ServerSettings) PublicURL() (string, error) {
	address, err := net.ResolveTCPAddr("tcp", s.Listen)
	if err != nil {
		return "", fmt.Errorf("PLAZA_LISTEN: %w", err)
	}
	if address.IP == nil {
		address.IP = net.IPv4zero
	}
	return s.baseURL(address)
}
