"""What services there are and what they answer. The gateway, the command and the client know no more of them."""
