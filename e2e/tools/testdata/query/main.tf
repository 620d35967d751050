terraform {
  required_providers {
    fake = { source = "hashicorp/fake" }
  }
}

locals {
  names = toset(["db", "none", "web"])
}
