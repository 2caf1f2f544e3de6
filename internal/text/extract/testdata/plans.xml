<?xml version="1.0"?>
<plans>
  <plan name="Pro" fee="9.50">café</plan>
</plans>
