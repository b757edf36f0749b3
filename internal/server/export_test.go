package server

var WindingUp = windingUp
