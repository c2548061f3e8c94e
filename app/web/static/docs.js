// Starts Swagger UI on this server's OpenAPI document.

SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  // The default validator badge calls swagger.io.
  validatorUrl: null,
  // Colouring thousands of samples freezes the tab.
  syntaxHighlight: false,
});
